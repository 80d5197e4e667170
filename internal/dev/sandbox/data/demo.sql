-- A small company's account: its objects, and the seeds from which history.sql grows 35 days.

CREATE DATABASE MY_TEST_DB;
CREATE TABLE MY_TEST_DB.PUBLIC.THRESHOLDS (SERVICE_TYPE STRING NOT NULL, CREDITS_BILLED DOUBLE NOT NULL);
INSERT INTO MY_TEST_DB.PUBLIC.THRESHOLDS
VALUES ('AUTO_CLUSTERING', 10), ('PIPE', 10), ('MATERIALIZED_VIEW', 10), ('WAREHOUSE_METERING', 10);

CREATE RESOURCE MONITOR ETL_MONTHLY WITH CREDIT_QUOTA = 200
    TRIGGERS ON 50 PERCENT DO NOTIFY ON 75 PERCENT DO NOTIFY ON 100 PERCENT DO SUSPEND ON 110 PERCENT DO SUSPEND_IMMEDIATE;
CREATE WAREHOUSE ETL_WH WAREHOUSE_SIZE = SMALL GENERATION = '1' AUTO_SUSPEND = 300 RESOURCE_MONITOR = ETL_MONTHLY SANDBOX_RUNNING = 2;
CREATE WAREHOUSE BI_WH MAX_CLUSTER_COUNT = 3 AUTO_SUSPEND = 120 INITIALLY_SUSPENDED = TRUE;
CREATE WAREHOUSE ADHOC_WH INITIALLY_SUSPENDED = TRUE;

CREATE DATABASE SEED;
CREATE TABLE SETTINGS AS SELECT 35 AS detailed_days, 12 AS logins_per_hour;

-- Today is fixed, whatever the hour: warehouses are over their threshold and pipes are near theirs.
-- Earlier days stay below 80% of every threshold.
CREATE TABLE SERVICES AS SELECT * FROM (VALUES
    ('WAREHOUSE_METERING', 6.2, 13.4, 0.12),
    ('PIPE', 3.9, 8.7, 0),
    ('AUTO_CLUSTERING', 1.8, 2.1, 0),
    ('MATERIALIZED_VIEW', 0.9, 0.8, 0),
    ('SERVERLESS_TASK', 1.3, 1.2, 0.02),
    ('SEARCH_OPTIMIZATION', 0.4, 0.3, 0),
    ('REPLICATION', 0.5, 0.4, 0)
) AS s (service_type, usual, today, cloud_share);

CREATE TABLE SPENDERS AS SELECT * FROM (VALUES
    ('WAREHOUSE_METERING', 1, 'ETL_WH', NULL, NULL, 6),
    ('WAREHOUSE_METERING', 2, 'BI_WH', NULL, NULL, 3),
    ('WAREHOUSE_METERING', 3, 'ADHOC_WH', NULL, NULL, 1),
    ('PIPE', 11, 'ORDERS', 'SHOP', 'RAW', 1),
    ('PIPE', 12, 'CLICKS', 'WEB', 'RAW', 3),
    ('AUTO_CLUSTERING', 21, 'ORDERS', 'SHOP', 'CORE', 1),
    ('AUTO_CLUSTERING', 22, 'SESSIONS', 'WEB', 'CORE', 2),
    ('AUTO_CLUSTERING', 23, 'ORDER_EVENTS', 'SHOP', 'CORE', 1),
    ('MATERIALIZED_VIEW', 31, 'DAILY_CLICKS', 'WEB', 'CORE', 1),
    ('SERVERLESS_TASK', 41, 'BUILD_ORDERS', 'SHOP', 'CORE', 3),
    ('SERVERLESS_TASK', 42, 'BUILD_REVENUE', 'SHOP', 'MART', 1),
    ('SERVERLESS_TASK', 43, 'BUILD_SESSIONS', 'WEB', 'CORE', 2),
    ('SEARCH_OPTIMIZATION', 51, 'USERS', 'SHOP', 'CORE', 1),
    ('REPLICATION', 61, 'SHOP', 'SHOP', NULL, 3),
    ('REPLICATION', 62, 'FINANCE', 'FINANCE', NULL, 1)
) AS s (service_type, id, name, database_name, schema_name, weight);

CREATE TABLE TABLES AS SELECT * FROM (VALUES
    (1, 'SHOP', 'RAW', 'ORDERS', 410, FALSE),
    (2, 'SHOP', 'CORE', 'ORDERS', 260, FALSE),
    (3, 'SHOP', 'CORE', 'USERS', 12, FALSE),
    (4, 'SHOP', 'CORE', 'PRODUCTS', 2, FALSE),
    (5, 'SHOP', 'MART', 'REVENUE', 7, FALSE),
    (6, 'SHOP', 'MART', 'REVENUE', 6, TRUE),
    (7, 'WEB', 'RAW', 'CLICKS', 1850, FALSE),
    (8, 'WEB', 'CORE', 'SESSIONS', 640, FALSE),
    (9, 'FINANCE', 'PUBLIC', 'LEDGER', 35, FALSE),
    (23, 'SHOP', 'CORE', 'ORDER_EVENTS', 380, FALSE),
    (24, 'WEB', 'RAW', 'CLICKS_BACKUP', 1400, FALSE)
) AS t (id, database_name, schema_name, name, gigabytes, deleted);

-- The last two have not been read for months, although one is still clustered.
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY (QUERY_ID, QUERY_START_TIME, USER_NAME, BASE_OBJECTS_ACCESSED)
SELECT '01a00000-0000-4000-8000-0000000000' || id, DATEADD(day, -5 * id, CURRENT_TIMESTAMP()), 'GROWTH_TEAM',
    [{'objectDomain': 'Table', 'objectId': id, 'objectName': database_name || '.' || schema_name || '.' || name}]
FROM TABLES WHERE id > 20;

-- The dbt model "sessions" on ETL_WH has regressed. In today's latest five hours, it has run for most of each.
CREATE TABLE SURGES AS
WITH hours AS (
    SELECT SEQ4() AS age, DATE_PART(epoch_millisecond, DATE_TRUNC(hour, CURRENT_TIMESTAMP())) - 3600000 * age AS started,
        FLOOR(0.94 * LEAST(3600000, DATE_PART(epoch_millisecond, CURRENT_TIMESTAMP()) - started))::INT AS elapsed
    FROM TABLE(GENERATOR(ROWCOUNT => 5))
)
SELECT 1 AS id, age, started, elapsed, 8.5 * RATIO_TO_REPORT(elapsed + 1) OVER () AS surge FROM hours WHERE age <= HOUR(CURRENT_TIMESTAMP());

-- Besides, one query has ended every two minutes, and one in 40 has failed.
CREATE VIEW QUERIES AS
WITH queries AS (
    SELECT SEQ4() AS n, UNIFORM(1, 40, 'fails' || SEQ4()) = 1 AS failed, EXP(UNIFORM(4.0, 11.0, 'lasts' || SEQ4()))::INT AS elapsed,
        DATE_PART(epoch_millisecond, CURRENT_TIMESTAMP()) - 120000 * SEQ4() - UNIFORM(0, 119999, 'ends' || SEQ4()) AS ended
    FROM TABLE(GENERATOR(ROWCOUNT => 25200))
)
SELECT n, FLOOR(10 * POW(UNIFORM(0.0, 0.999, 'workload' || n), 1.4))::INT AS workload, workload AS client, n % 4 AS variant,
    failed, elapsed, ended - elapsed AS started
FROM queries WHERE ended - elapsed >= DATE_PART(epoch_millisecond, CURRENT_DATE() - 34)
UNION ALL
SELECT 25200 + age, 4, 4, 0, FALSE, elapsed, started FROM SURGES
UNION ALL
-- On each earlier afternoon, one model has failed after 20 minutes, and one has spilled for 45.
SELECT 25300 + 100 * workload + age, workload, workload, 4, failed, 60000 * minutes,
    DATE_PART(epoch_millisecond, CURRENT_DATE()) - 86400000 * age + 3600000 * hour_of_day
FROM (SELECT SEQ4() + 1 AS age FROM TABLE(GENERATOR(ROWCOUNT => 34)))
CROSS JOIN (VALUES (3, TRUE, 20, 13), (2, FALSE, 45, 15)) AS w (workload, failed, minutes, hour_of_day);

CREATE TABLE CLIENTS AS SELECT *, 0 AS project FROM (VALUES
    (0, 'DASHBOARDS', 'REPORTER', 2, 'BI_WH', 'X-Small'),
    (1, 'GROWTH_TEAM', 'ANALYST', 2, 'BI_WH', 'X-Small'),
    (2, 'LOADER', 'TRANSFORMER', 1, 'ETL_WH', 'Small'),
    (3, 'TRANSFORMS', 'TRANSFORMER', 1, 'ETL_WH', 'Small'),
    (4, 'TRANSFORMS', 'TRANSFORMER', 1, 'ETL_WH', 'Small'),
    (5, 'FINANCE_TEAM', 'ANALYST', 3, 'ADHOC_WH', 'X-Small'),
    (6, 'GROWTH_TEAM', 'ANALYST', 3, 'ADHOC_WH', 'X-Small'),
    (7, 'DASHBOARDS', 'REPORTER', 2, 'BI_WH', NULL),
    (8, 'LOADER', 'TRANSFORMER', 1, 'ETL_WH', NULL),
    (9, 'TRANSFORMS', 'TRANSFORMER', 1, 'ETL_WH', NULL)
) AS c (client, user_name, role_name, warehouse_id, warehouse_name, warehouse_size);
