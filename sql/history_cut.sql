-- One of the record ids that cut the history into parts. An id in a statement could reach the server's log, so each is
-- given as a time and a rank among the versions stored at that time. Every connection on the snapshot finds the same.
SELECT (
    SELECT record_id
    FROM (SELECT record_id FROM ({versions}) AS version WHERE stored_at = cut.time OFFSET 0) AS at_that_time
    ORDER BY record_id
    OFFSET cut.rank LIMIT 1
)
FROM unnest({times}, {ranks}) AS cut (time, rank)
ORDER BY 1
OFFSET {place} LIMIT 1
