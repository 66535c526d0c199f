-- The versions stored in some short spans of time, which must not overlap. Each span is one look into the index.
SELECT version.*
FROM unnest({starts}, {ends}) AS span (since, until),
     LATERAL (
         SELECT record_id, recorded_at, stored_at, sequence, is_ai, is_system, clinician
         FROM ({versions}) AS version
         WHERE stored_at BETWEEN span.since AND span.until
         OFFSET 0
     ) AS version
