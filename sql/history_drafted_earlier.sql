-- Whether this version's record already had a draft before the range.
EXISTS (
    SELECT FROM ({versions}) AS earlier
    WHERE earlier.record_id = version.record_id AND earlier.is_ai AND {before_the_range}
    {one_probe_each}  -- OFFSET 0 keeps the planner from reading all the earlier history into a hash table
)
