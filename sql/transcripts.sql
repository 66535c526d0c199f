-- One row for each chosen record: the line as a person last saved it, the AI's line that they were answering, and
-- the transcript. However many versions a record has, only those three texts are sent.
WITH placed AS (
    SELECT record_id, recorded_at, is_system, rule, text_0, {transcript_column} AS transcript,
           row_number() OVER so_far AS place,
           {is_ai} AS is_ai
    FROM ({versions}) AS version
    WHERE {selected}
    WINDOW so_far AS (PARTITION BY record_id ORDER BY {order})
), drafted AS (
    SELECT *, min(place) FILTER (WHERE is_ai) OVER record AS draft,
              min(recorded_at) FILTER (WHERE is_ai) OVER record AS drafted_at
    FROM placed
    WINDOW record AS (PARTITION BY record_id)
), saved AS (
    SELECT *, max(place) FILTER (
                  WHERE NOT is_ai AND NOT is_system AND place > draft
                    AND recorded_at < drafted_at + {horizon_hours} * interval '1 hour'
              ) OVER (PARTITION BY record_id) AS last_save
    FROM drafted
), marked AS (
    -- After a regeneration, the person saw the AI's latest line and not its draft.
    SELECT *, max(place) FILTER (WHERE is_ai AND place <= coalesce(last_save, draft)) OVER record AS answered,
              coalesce(min(place) FILTER (WHERE place = draft AND {has_words}) OVER record,
                       min(place) FILTER (WHERE {has_words}) OVER record) AS transcribed
    FROM saved
    WINDOW record AS (PARTITION BY record_id)
), records AS (
    SELECT record_id::text COLLATE "C" AS record_id, drafted_at,
           min(rule) FILTER (WHERE place = answered) AS rule,
           min(left(text_0, {longest} + 1)) FILTER (WHERE place = answered) AS ai_text,
           min(left(text_0, {longest} + 1)) FILTER (WHERE place = last_save) AS person_text,
           min(left(transcript, {longest} + 1)) FILTER (WHERE place = transcribed) AS transcript
    FROM marked
    GROUP BY marked.record_id, drafted_at
), queried AS (
    SELECT record_id::text COLLATE "C" AS record_id,
           left(min(transcript), {longest} + 1) AS transcript,
           min(transcript) <> max(transcript) AS has_several
    FROM (SELECT record_id, transcript::text COLLATE "C" AS transcript FROM {transcript_query} AS given) AS given
    WHERE record_id = ANY ({record_ids}) AND {has_words}
    GROUP BY 1
)
SELECT record_id, rule, ai_text, person_text,
       coalesce(records.transcript, queried.transcript) AS transcript,
       has_several IS TRUE AS has_several
FROM records LEFT JOIN queried USING (record_id)
ORDER BY drafted_at, record_id
