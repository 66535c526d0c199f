-- The relations that this transaction's statements have been planned over. Its locks name them all, where
-- a plan leaves out views and whatever was pruned. Partitions are added, for the same reason.
WITH RECURSIVE touched (oid) AS (
    SELECT relation FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
    UNION
    SELECT i.inhrelid FROM touched t JOIN pg_catalog.pg_inherits i ON i.inhparent = t.oid
)
SELECT format('%I.%I', n.nspname, c.relname) AS name,
       c.relkind::text AS kind,
       EXISTS (SELECT FROM pg_catalog.pg_inherits i
               WHERE i.inhrelid = c.oid AND i.inhparent IN (SELECT oid FROM touched)) AS is_part
FROM touched JOIN pg_catalog.pg_class c USING (oid) JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
ORDER BY 1
