-- How many rows belong to no record or to no week, and so are never read.
SELECT count(*)
FROM ({versions}) AS version
WHERE record_id IS NULL OR recorded_at IS NULL OR recorded_at < {earliest} OR NOT isfinite(recorded_at)
