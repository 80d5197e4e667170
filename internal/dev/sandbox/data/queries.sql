-- A template that grows the three views of queries from the seeds, and discards the seeds.

-- Each statement ends with its query's number. The last three are housekeeping.
CREATE TABLE WORKLOADS AS SELECT * FROM (VALUES
    (0, 'SELECT', 'SHOP', 'MART', 'SELECT REGION, SUM(AMOUNT) FROM SHOP.MART.REVENUE GROUP BY REGION HAVING SUM(AMOUNT) > '),
    (1, 'SELECT', 'SHOP', 'CORE', 'SELECT u.REGION, o.AMOUNT FROM SHOP.CORE.ORDERS o JOIN SHOP.CORE.USERS u ON u.ID = o.USER_ID WHERE o.ID = '),
    (2, 'INSERT', 'SHOP', 'CORE', 'INSERT INTO SHOP.CORE.ORDERS SELECT ID, USER_ID, AMOUNT FROM SHOP.RAW.ORDERS WHERE BATCH_ID = '),
    (3, 'INSERT', 'SHOP', 'MART', 'INSERT INTO SHOP.MART.REVENUE\nSELECT u.REGION, o.AMOUNT\nFROM SHOP.CORE.ORDERS o\nLEFT JOIN SHOP.CORE.USERS u ON u.ID = o.USER_ID\nWHERE o.ID > '),
    (4, 'INSERT', 'WEB', 'CORE', 'INSERT INTO WEB.CORE.SESSIONS SELECT USER_ID, MIN(AT) FROM WEB.RAW.CLICKS GROUP BY USER_ID HAVING USER_ID > '),
    (5, 'INSERT', 'FINANCE', 'PUBLIC', 'INSERT INTO FINANCE.PUBLIC.LEDGER SELECT SUM(AMOUNT) FROM SHOP.MART.REVENUE WHERE AMOUNT < '),
    (6, 'SELECT', NULL, NULL, 'SELECT u.REGION, s.STARTED FROM WEB.CORE.SESSIONS s JOIN SHOP.CORE.USERS u ON u.ID = s.USER_ID LIMIT '),
    (7, 'SHOW', 'SHOP', NULL, 'SHOW TABLES IN DATABASE SHOP LIMIT '),
    (8, 'ALTER_SESSION', NULL, NULL, 'ALTER SESSION SET LOCK_TIMEOUT = '),
    (9, 'COMMIT', 'SHOP', 'CORE', 'COMMIT -- batch ')
) AS w (workload, query_type, database_name, schema_name, query_text);

{{range .Batches}}
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (
    QUERY_ID, QUERY_TEXT, QUERY_TYPE, QUERY_TAG, SESSION_ID, USER_NAME, ROLE_NAME, DATABASE_NAME, SCHEMA_NAME,
    WAREHOUSE_ID, WAREHOUSE_NAME, WAREHOUSE_SIZE, EXECUTION_STATUS, ERROR_CODE, ERROR_MESSAGE, START_TIME, END_TIME,
    TOTAL_ELAPSED_TIME, EXECUTION_TIME, QUEUED_OVERLOAD_TIME, QUEUED_PROVISIONING_TIME, QUEUED_REPAIR_TIME, BYTES_SCANNED,
    BYTES_SPILLED_TO_LOCAL_STORAGE, BYTES_SPILLED_TO_REMOTE_STORAGE, IS_CLIENT_GENERATED_STATEMENT)
WITH runs AS (
    SELECT *, IFF(warehouse_size IS NULL, elapsed % 90, elapsed) AS took, IFF(n % 9 = 0, took / 5, 0)::INT AS queued
    FROM QUERIES JOIN WORKLOADS USING (workload) JOIN CLIENTS USING (client) WHERE n BETWEEN {{index . 0}} AND {{index . 1}}
)
SELECT '01b0000' || workload || '-0000-4000-8000-' || LPAD(n, 12, '0'), query_text || n, query_type, '', 1000000 + 1000 * FLOOR(n / 30) + client,
    user_name, role_name, database_name, schema_name, warehouse_id, warehouse_name, warehouse_size,
    IFF(failed, 'FAIL', 'SUCCESS'), IFF(failed, 604, NULL), IFF(failed, 'SQL execution canceled', NULL),
    TO_TIMESTAMP_LTZ(started, 3), TO_TIMESTAMP_LTZ(started + took, 3), took, took - queued, queued, 0, 0, 40000 * took,
    IFF(took > 20000, 30000 * took, 0), IFF(took > 50000, 2000 * took, 0), FALSE
FROM runs;
{{end}}

-- A query's id starts with its workload. Views of more detail than QUERY_HISTORY cover only the detailed days.
CREATE VIEW RECENT AS
SELECT *, SUBSTR(QUERY_ID, 8, 1)::INT AS workload FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
WHERE WAREHOUSE_SIZE IS NOT NULL AND START_TIME >= (SELECT MIN(start_time) FROM HOURS WHERE detailed);

INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_ATTRIBUTION_HISTORY (
    QUERY_ID, WAREHOUSE_ID, WAREHOUSE_NAME, QUERY_TAG, USER_NAME, START_TIME, END_TIME, CREDITS_ATTRIBUTED_COMPUTE)
SELECT QUERY_ID, WAREHOUSE_ID, WAREHOUSE_NAME, QUERY_TAG, USER_NAME, START_TIME, END_TIME, EXECUTION_TIME / 1500000
FROM RECENT WHERE EXECUTION_TIME > 100;

-- What each workload reads, the column of its target that this feeds, and the table that it is joined to.
CREATE TABLE READS AS SELECT * FROM (VALUES
    (0, 'SHOP.MART.REVENUE', 'REGION', NULL, NULL, NULL), (0, 'SHOP.MART.REVENUE', 'AMOUNT', NULL, NULL, NULL),
    (1, 'SHOP.CORE.ORDERS', 'AMOUNT', NULL, NULL, 'SHOP.CORE.USERS'), (1, 'SHOP.CORE.ORDERS', 'USER_ID', NULL, NULL, NULL),
    (1, 'SHOP.CORE.ORDERS', 'ID', NULL, NULL, NULL),
    (1, 'SHOP.CORE.USERS', 'REGION', NULL, NULL, NULL), (1, 'SHOP.CORE.USERS', 'ID', NULL, NULL, NULL),
    (2, 'SHOP.RAW.ORDERS', 'ID', 'SHOP.CORE.ORDERS', 'ID', NULL), (2, 'SHOP.RAW.ORDERS', 'USER_ID', 'SHOP.CORE.ORDERS', 'USER_ID', NULL),
    (2, 'SHOP.RAW.ORDERS', 'AMOUNT', 'SHOP.CORE.ORDERS', 'AMOUNT', NULL), (2, 'SHOP.RAW.ORDERS', 'BATCH_ID', NULL, NULL, NULL),
    (3, 'SHOP.CORE.ORDERS', 'AMOUNT', 'SHOP.MART.REVENUE', 'AMOUNT', 'SHOP.CORE.USERS'), (3, 'SHOP.CORE.ORDERS', 'USER_ID', NULL, NULL, NULL),
    (3, 'SHOP.CORE.ORDERS', 'ID', NULL, NULL, NULL),
    (3, 'SHOP.CORE.USERS', 'REGION', 'SHOP.MART.REVENUE', 'REGION', NULL), (3, 'SHOP.CORE.USERS', 'ID', NULL, NULL, NULL),
    (4, 'WEB.RAW.CLICKS', 'USER_ID', 'WEB.CORE.SESSIONS', 'USER_ID', NULL), (4, 'WEB.RAW.CLICKS', 'AT', 'WEB.CORE.SESSIONS', 'STARTED', NULL),
    (5, 'SHOP.MART.REVENUE', 'AMOUNT', 'FINANCE.PUBLIC.LEDGER', 'AMOUNT', NULL),
    (6, 'WEB.CORE.SESSIONS', 'STARTED', NULL, NULL, 'SHOP.CORE.USERS'), (6, 'WEB.CORE.SESSIONS', 'USER_ID', NULL, NULL, NULL),
    (6, 'SHOP.CORE.USERS', 'REGION', NULL, NULL, NULL), (6, 'SHOP.CORE.USERS', 'ID', NULL, NULL, NULL)
) AS r (workload, source, source_column, target, target_column, joined);

CREATE TABLE ACCESSES AS
WITH sources AS (
    SELECT workload, source, MAX(joined) AS joined, ARRAY_AGG({'columnName': source_column}) AS columns FROM READS GROUP BY workload, source
), accessed AS (
    SELECT workload, ARRAY_AGG({'objectDomain': 'Table', 'objectName': source, 'columns': columns}) AS base,
        ARRAY_AGG({'objectDomain': 'Table', 'objectName': source, 'columns': columns, 'joinObjects': IFF(joined IS NULL, NULL,
            [{'joinType': IFF(workload = 3, 'LEFT_OUTER_JOIN', 'INNER_JOIN'), 'node': {'objectDomain': 'Table', 'objectName': joined}}])}) AS direct
    FROM sources GROUP BY workload
), lineage AS (
    SELECT workload, target, target_column, [{'objectDomain': 'Table', 'objectName': source, 'columnName': source_column}] AS origins
    FROM READS WHERE target IS NOT NULL
), targets AS (
    SELECT workload, target, ARRAY_AGG({'columnName': target_column, 'directSources': origins, 'baseSources': origins}) AS columns
    FROM lineage GROUP BY workload, target
)
SELECT workload, direct, base, IFF(target IS NULL, [], [{'objectDomain': 'Table', 'objectName': target, 'columns': columns}]) AS modified
FROM accessed LEFT JOIN targets USING (workload);

INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY (
    QUERY_ID, QUERY_START_TIME, USER_NAME, DIRECT_OBJECTS_ACCESSED, BASE_OBJECTS_ACCESSED, OBJECTS_MODIFIED)
SELECT QUERY_ID, START_TIME, USER_NAME, direct, base, modified FROM RECENT JOIN ACCESSES USING (workload) WHERE EXECUTION_STATUS = 'SUCCESS';

DROP DATABASE SEED;
