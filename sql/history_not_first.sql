-- Whether the version comes after another of its record.
EXISTS (
    SELECT FROM ({versions}) AS earlier
    WHERE earlier.record_id = version.record_id
      AND (earlier.recorded_at, earlier.sequence) < (version.recorded_at, version.sequence)
)
