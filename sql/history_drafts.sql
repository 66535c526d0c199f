-- About how many records were drafted between each bound and the next, counted from 1. It only helps to choose a route.
SELECT width_bucket(first_at, {bounds}::timestamptz[]), count(*)
FROM (SELECT min(recorded_at) AS first_at FROM ({versions}) AS version WHERE is_ai AND {selected} GROUP BY record_id) AS record
GROUP BY 1
