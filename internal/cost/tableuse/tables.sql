WITH stored AS (
    SELECT ID AS table_id, MAX(TABLE_CATALOG) AS in_database, MAX(TABLE_SCHEMA) AS in_schema, MAX(TABLE_NAME) AS name,
        MAX(ACTIVE_BYTES) AS bytes, MAX(TABLE_CREATED) AS created, COALESCE(MAX(CLONE_GROUP_ID), ID) AS family
    FROM SNOWFLAKE.ACCOUNT_USAGE.TABLE_STORAGE_METRICS
    WHERE NOT COALESCE(DELETED, FALSE) AND COALESCE(TABLE_DROPPED, SCHEMA_DROPPED, CATALOG_DROPPED) IS NULL
    GROUP BY ID
),
related AS (
    SELECT *, COUNT(*) OVER (PARTITION BY family) > 1 AS has_clones FROM stored
),
dependencies AS (
    SELECT COALESCE(REFERENCED_OBJECT_ID, -1) AS used_id, UPPER(REFERENCED_OBJECT_DOMAIN) AS used_kind,
        REFERENCING_OBJECT_ID AS user_id, UPPER(REFERENCING_OBJECT_DOMAIN) AS user_kind
    FROM SNOWFLAKE.ACCOUNT_USAGE.OBJECT_DEPENDENCIES
),
-- ACCESS_HISTORY does not show what other accounts read through a share, short queries of hybrid tables,
-- or all that Snowflake reads to refresh something, which it may do through any number of views.
-- A shared view may read any table of a database that its share has a grant on.
largest AS (
    SELECT t.*, UPPER(REPLACE(t.in_database || '.' || t.in_schema || '.' || t.name, '"', '')) AS spelling
    FROM related AS t
    WHERE t.bytes >= {leastBytes} AND t.in_database <> 'SNOWFLAKE'
        AND t.in_schema IS NOT NULL AND t.name IS NOT NULL
        AND t.in_database NOT IN (
            SELECT COALESCE(IFF(GRANTED_ON = 'DATABASE', OBJECT_NAME, OBJECT_DATABASE), '')
            FROM SNOWFLAKE.ACCOUNT_USAGE.GRANTS_TO_SHARES WHERE DELETED_ON IS NULL)
        AND t.table_id NOT IN (
            SELECT d.used_id FROM dependencies AS d
            LEFT JOIN dependencies AS above ON above.used_id = d.user_id AND above.used_kind = 'VIEW'
            WHERE d.used_kind LIKE '%TABLE' AND (d.user_kind <> 'VIEW' OR above.used_id IS NOT NULL))
        AND t.table_id NOT IN (
            SELECT COALESCE(TABLE_ID, -1) FROM SNOWFLAKE.ACCOUNT_USAGE.TABLES
            WHERE TABLE_TYPE <> 'BASE TABLE' OR IS_DYNAMIC = 'YES' OR IS_ICEBERG = 'YES' OR IS_HYBRID = 'YES')
    ORDER BY t.bytes DESC, t.table_id LIMIT {mostTables}
),
-- The base objects are the tables beneath any views.
accesses AS (
    SELECT o.VALUE AS item, a.QUERY_START_TIME AS read_at, NULL::TIMESTAMP_LTZ AS written_at
    FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY AS a, LATERAL FLATTEN(INPUT => a.BASE_OBJECTS_ACCESSED) AS o
    WHERE a.QUERY_START_TIME >= {from}
    UNION ALL
    SELECT o.VALUE, NULL, a.QUERY_START_TIME
    FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY AS a, LATERAL FLATTEN(INPUT => a.OBJECTS_MODIFIED) AS o
    WHERE a.QUERY_START_TIME >= {from}
),
uses AS (
    SELECT IFF(CAST(item:objectDomain AS VARCHAR) NOT ILIKE '%TABLE', NULL, CAST(item:objectId AS VARCHAR)) AS object_id,
        UPPER(REPLACE(CAST(item:objectName AS VARCHAR), '"', '')) AS spelling, MAX(read_at) AS read_at, MAX(written_at) AS written_at,
        MIN(COALESCE(read_at, written_at)) AS first_at
    FROM accesses GROUP BY 1, 2
    UNION ALL
    SELECT CAST(TABLE_ID AS VARCHAR), NULL, NULL, MAX(LAST_LOAD_TIME), NULL
    FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY WHERE LAST_LOAD_TIME >= {from} GROUP BY 1
),
-- The id follows a rename, and the name a swap.
matches AS (
    SELECT t.table_id, u.read_at, u.written_at FROM largest AS t JOIN uses AS u ON u.object_id = CAST(t.table_id AS VARCHAR)
    UNION ALL
    SELECT t.table_id, u.read_at, u.written_at FROM largest AS t JOIN uses AS u ON u.spelling = t.spelling
),
latest AS (
    SELECT table_id, MAX(read_at) AS read_at, MAX(written_at) AS written_at FROM matches GROUP BY 1
),
-- Any one earlier access shows that the view covers all of the span, so the scan may end there.
earlier AS (
    SELECT QUERY_START_TIME AS first_at FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY
    WHERE QUERY_START_TIME >= {earliest} AND QUERY_START_TIME < {from} LIMIT 1
),
known AS (
    SELECT MIN(first_at) AS first_access FROM (SELECT first_at FROM earlier UNION ALL SELECT first_at FROM uses) AS firsts
)
SELECT t.table_id, t.in_database, t.in_schema, t.name, t.bytes, IFF(t.has_clones, 1, 0) AS has_clones,
    DATE_PART(EPOCH_SECOND, t.created) AS created, DATE_PART(EPOCH_SECOND, l.read_at) AS read_at,
    DATE_PART(EPOCH_SECOND, l.written_at) AS written_at, DATE_PART(EPOCH_SECOND, k.first_access) AS first_access
FROM largest AS t LEFT JOIN latest AS l ON l.table_id = t.table_id CROSS JOIN known AS k
