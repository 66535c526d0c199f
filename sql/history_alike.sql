-- The rows of history.sql for a caller that only counts, at a fraction of the work: this needs no sorting, and most
-- records need no text. It only compresses. A record is uneventful if it has one AI version, all the others follow it
-- at different times within the span, one clinician wrote them, and no watched text varies. Those that are alike come as
-- one row, with the earliest and the latest of their first times, and the clinician of each. The other records come from
-- history.sql.
WITH alike AS MATERIALIZED (
    SELECT CASE WHEN is_uneventful IS NOT TRUE THEN record_id END AS record_id,
           rule, release, segment, by_people, by_system, {clinicians} AS clinicians,
           count(*) AS copies, min(first_at) AS earliest, max(first_at) AS latest
    FROM (
        SELECT *,
               coalesce(cardinality(others), 0) - by_system AS by_people,
               is_constant AND (others IS NULL OR (
                   first_at < ALL (others) AND first_at + {span} > ALL (others)
                   AND CASE cardinality(others)
                           WHEN 1 THEN true
                           WHEN 2 THEN others[1] <> others[2]
                           ELSE cardinality(others) = (SELECT count(DISTINCT each) FROM unnest(others) AS each)
                       END
               )) AS is_uneventful
        FROM (
            SELECT record_id,
                   min(recorded_at) FILTER (WHERE is_ai) AS first_at,
                   array_agg(recorded_at) FILTER (WHERE NOT is_ai) AS others,
                   {by_system} AS by_system,
                   {names},
                   {clinician} AS clinician,
                   count(*) FILTER (WHERE is_ai) = 1 AND bit_and(watched) = bit_or(watched) AND {one_clinician} AS is_constant
            FROM (
                SELECT record_id, recorded_at, is_ai, is_system, segment, release, rule, clinician,
                       {watched} AS watched  -- a 64-bit hash of the line and the fields
                FROM ({versions}) AS version
                WHERE {selected}
                ORDER BY record_id
                OFFSET 0  -- or the operator's is_ai is worked out anew for each FILTER above
            ) AS version
            GROUP BY record_id
        ) AS record
        WHERE first_at < {end}
    ) AS record
    GROUP BY 1, rule, release, segment, by_people, by_system, width_bucket(first_at, {bounds}::timestamptz[])
)
SELECT {ai} || decode(repeat(encode({person}, 'hex'), by_people::int), 'hex')
            || decode(repeat(encode({system}, 'hex'), by_system::int), 'hex'),
       clinicians, ARRAY[earliest, latest], NULL, NULL, NULL, copies, {no_texts}
FROM alike
WHERE record_id IS NULL
UNION ALL (
{eventful}
)
