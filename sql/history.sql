-- One thin row for each draft, and for each later version by a person, in order. The caller applies the horizon.
-- Text comes along only for a pair of adjacent versions that differ byte for byte.
SELECT CASE WHEN {is_ambiguous} THEN 't' WHEN is_ai THEN 'd' ELSE 's' END AS step,
       recorded_at,
       CASE WHEN is_ai THEN rule END AS rule,
       CASE WHEN is_ai THEN release END AS release,
       CASE WHEN is_ai THEN segment END AS segment,
       CASE WHEN is_ai THEN {draft_text} WHEN {pair_differs} THEN {pair_texts} END AS texts,
       {shown_id} AS shown_id
FROM (
    SELECT record_id, recorded_at, sequence, is_system, rule, release, segment,
           {is_ai} AS is_ai,
           {ai_versions} AS ai_versions,
           rank() OVER so_far < row_number() OVER so_far AS is_tied,
           {texts_and_those_before}
    FROM ({versions}) AS version
    WHERE {selected} AND {not_drafted_earlier}
    WINDOW so_far AS (PARTITION BY record_id ORDER BY {order} ROWS UNBOUNDED PRECEDING)
) AS version
WHERE ai_versions > 0 AND (CASE WHEN is_ai THEN ai_versions = 1 ELSE NOT is_system END OR {is_ambiguous})
ORDER BY record_id, {order}
