-- Every column of every table and view, from the catalogue alone. A partition is reached through its parent.
SELECT c.oid::regclass::text AS table_spelling,
       c.relname::text AS table_name,
       n.nspname::text AS schema,
       a.attname::text AS name,
       quote_ident(a.attname) AS spelling,
       CASE WHEN t.typtype = 'e' THEN 'enum' ELSE coalesce(base.typname, t.typname)::text END AS type,
       has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT') AS readable,
       EXISTS (
           SELECT FROM pg_catalog.pg_constraint k
           WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)
       ) AS in_key,
       (
           SELECT ARRAY[k.confrelid::regclass::text, quote_ident(target.attname)]
           FROM pg_catalog.pg_constraint k
           JOIN pg_catalog.pg_attribute target ON target.attrelid = k.confrelid AND target.attnum = k.confkey[1]
           WHERE k.conrelid = c.oid AND k.contype = 'f' AND k.conkey = ARRAY[a.attnum]
           ORDER BY k.oid LIMIT 1
       ) AS refers_to
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_type base ON base.oid = t.typbasetype
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
ORDER BY 1, a.attnum
