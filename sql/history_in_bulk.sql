-- The same as history.sql for a caller that only counts, at a fraction of the work: most records need no pairing.
-- A record is plain if one AI version comes strictly first, every later one is inside the horizon, and the line never
-- differs. Each of its versions by a person is then a save that changed nothing, so plain records come in bulk: one
-- row for all that are alike, with their latest draft time and [how many, saves of each]. The rest are paired.
WITH alike AS MATERIALIZED (
    SELECT CASE WHEN NOT is_plain THEN record_id END AS record_id,
           rule, release, segment, saves, count(*) AS records, max(drafted_at) AS drafted_at
    FROM (
        SELECT record_id,
               min(recorded_at) FILTER (WHERE is_ai) AS drafted_at,
               min(rule COLLATE "C") FILTER (WHERE is_ai) AS rule,
               min(release COLLATE "C") FILTER (WHERE is_ai) AS release,
               min(segment COLLATE "C") FILTER (WHERE is_ai) AS segment,
               count(*) FILTER (WHERE NOT is_ai AND NOT is_system) AS saves,
               count(*) FILTER (WHERE is_ai) = 1
                   AND (min(recorded_at) FILTER (WHERE NOT is_ai) > min(recorded_at) FILTER (WHERE is_ai)) IS NOT FALSE
                   AND max(recorded_at) - min(recorded_at) FILTER (WHERE is_ai) < {horizon}
                   AND min(coalesce(text_0, '')) = max(coalesce(text_0, '')) AS is_plain
        FROM (
            SELECT record_id, recorded_at, is_ai, is_system, rule, release, segment, text_0
            FROM ({versions}) AS version
            WHERE {selected} AND {not_drafted_earlier}
            ORDER BY record_id
            OFFSET 0  -- or the operator's is_ai is worked out anew for each FILTER above
        ) AS version
        GROUP BY record_id
    ) AS record
    WHERE drafted_at < {last_bound}
    GROUP BY 1, rule, release, segment, saves, width_bucket(drafted_at, {bounds}::timestamptz[])
)
SELECT 'b', drafted_at, rule, release, segment, ARRAY[records, saves]::text[], NULL FROM alike WHERE record_id IS NULL
UNION ALL (
{paired}
)
