-- Divides a few of the selected versions into equal parts by record id. Gives the first version of each part but the
-- first, in the form that history_cut.sql takes.
SELECT stored_at,
       (SELECT count(*) FILTER (WHERE record_id < cut.record_id) FROM ({versions}) AS version WHERE stored_at = cut.stored_at)
FROM (
    SELECT DISTINCT ON (part) record_id, stored_at
    FROM (
        SELECT record_id, stored_at, ntile({parts}) OVER (ORDER BY record_id) AS part
        FROM ({some_versions}) AS version
        WHERE {selected} AND {some_rows}
    ) AS version
    WHERE part > 1
    ORDER BY part, record_id
) AS cut
