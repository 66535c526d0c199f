-- The relation that a name, spelt as in SQL, refers to.
SELECT n.nspname::text AS schema, c.relname::text AS name
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = to_regclass({table}) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
