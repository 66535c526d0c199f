-- One row for each record: its versions in order, side by side in arrays. What they mean is decided in Python.
SELECT authors, clinicians, times, sequences, {shown_id}, {lot}, NULL::int8 AS copies, {sent_texts}
FROM (
    SELECT record_id,
           string_agg(author, '') AS authors,
           {clinicians} AS clinicians,
           array_agg(recorded_at) AS times,
           {sequences} AS sequences,
           {text_arrays}
    FROM (
        SELECT record_id, recorded_at, sequence, is_ai, {author} AS author, clinician, {texts}
        FROM ({versions}) AS version
        WHERE {selected}
        ORDER BY record_id, {order}
        OFFSET 0  -- The aggregates above rely on this order.
    ) AS version
    GROUP BY record_id
    HAVING bool_or(is_ai AND recorded_at < {end})
) AS record
