-- The size in bytes of the largest of a few versions. Any few: to ask for recent ones could read all the history.
SELECT coalesce(max(size), 0)
FROM (SELECT {size} AS size FROM ({versions}) AS version LIMIT 200) AS few
