-- The database's clock, and the moment up to which it holds every commit (NULL if unknown).
-- This is the transaction's first query, so it also takes the snapshot.
-- Any role sees the row of a running WAL receiver, but its status only with pg_read_all_stats.
SELECT now() AS now,
       pg_is_in_recovery() AS standby,
       EXISTS (SELECT FROM pg_stat_wal_receiver WHERE coalesce(status, 'streaming') = 'streaming') AS receiving,
       pg_last_wal_receive_lsn() - '0/0' AS received,
       pg_last_wal_replay_lsn() - '0/0' AS replayed,
       pg_last_xact_replay_timestamp() AS replay_time
