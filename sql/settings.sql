-- Begins every transaction. SET LOCAL alone, so that nothing stays behind on a pooled connection.
-- TimeZone, and DateStyle's order of day and month, stay as the server has them: the operator's own
-- SQL, such as a comparison with '2026-01-05', must mean what it means in psql.
SET LOCAL row_security = off;  -- A policy that would hide rows raises an error instead.
SET LOCAL statement_timeout = {timeout};
SET LOCAL idle_in_transaction_session_timeout = {idle_timeout};  -- The snapshot's owner idles while others read.
SET LOCAL lock_timeout = {lock_timeout};
SET LOCAL DateStyle = ISO;
