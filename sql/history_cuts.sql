-- Record ids that cut the selected versions into parts of about equal size, judged from a few of them.
SELECT (percentile_disc({fractions}::float8[]) WITHIN GROUP (ORDER BY record_id))::text[]
FROM ({versions}) AS version
WHERE {selected} AND {some_rows}
