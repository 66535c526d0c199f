-- Divides a few of the selected versions into equal parts by record id. Gives a time from the start of each part but
-- the first: see history_cut.sql.
SELECT DISTINCT ON (part) stored_at
FROM (
    SELECT record_id, stored_at, ntile({parts}) OVER (ORDER BY record_id) AS part
    FROM ({versions}) AS version
    WHERE {selected} AND {some_rows}
) AS version
WHERE part > 1
ORDER BY part, record_id
