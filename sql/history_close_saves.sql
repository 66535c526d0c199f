-- Each time that a clinician came to a record straight from another: the record, and when they saved the other.
SELECT record_id::text, clinician, previous_at
FROM (
    SELECT record_id, clinician, recorded_at,
           lag(record_id) OVER own AS previous_id, lag(recorded_at) OVER own AS previous_at
    FROM ({versions}) AS version
    WHERE {selected} AND {is_no_draft} AND NOT is_system AND clinician <> ''
    WINDOW own AS (PARTITION BY clinician ORDER BY recorded_at, record_id)
) AS save
WHERE previous_id <> record_id AND recorded_at - previous_at <= {within}
