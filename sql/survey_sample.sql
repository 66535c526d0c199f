-- All versions of the records that were saved last, in order. Whole records show who wrote first.
SELECT dense_rank() OVER (ORDER BY record_id) AS record, {values}
FROM (
    SELECT * FROM {versions} AS version
    WHERE record_id IN (
        SELECT record_id FROM {versions} AS latest WHERE recorded_at IS NOT NULL ORDER BY recorded_at DESC LIMIT {latest}
    )
    ORDER BY record_id, recorded_at, sequence
    LIMIT {most}
) AS sample
ORDER BY record_id, recorded_at, sequence
