-- The size in bytes of the largest of the first few selected versions. A stored size is known without reading the text.
SELECT coalesce(max(size), 0)
FROM (SELECT {size} AS size FROM ({versions}) AS version WHERE {selected} LIMIT 200) AS few
