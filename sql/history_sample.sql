-- The records whose id hashes below their week's limit. The same record is chosen every time it is measured.
SELECT record_id::text, width_bucket(recorded_at, {week_starts}::timestamptz[]) AS week, id_hash
FROM (
    SELECT record_id, recorded_at, hashtext(record_id::text COLLATE "C") AS id_hash
    FROM ({versions}) AS version
    WHERE is_ai AND {selected}
) AS draft
WHERE id_hash <= {highest_limit}
  AND id_hash <= ({limits}::int[])[width_bucket(recorded_at, {week_starts}::timestamptz[])]
