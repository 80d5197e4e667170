-- 35 days of a small company's account, up to the current time.

CREATE DATABASE MY_TEST_DB;
CREATE TABLE MY_TEST_DB.PUBLIC.THRESHOLDS (SERVICE_TYPE STRING NOT NULL, CREDITS_BILLED DOUBLE NOT NULL);
INSERT INTO MY_TEST_DB.PUBLIC.THRESHOLDS
VALUES ('AUTO_CLUSTERING', 10), ('PIPE', 10), ('MATERIALIZED_VIEW', 10), ('WAREHOUSE_METERING', 10);

-- Today is fixed, whatever the hour: warehouses are over their threshold and pipes are near theirs.
-- Earlier days stay below 80% of every threshold, and are quieter at weekends.
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (
    SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES, CREDITS_USED,
    CREDITS_ADJUSTMENT_CLOUD_SERVICES, CREDITS_BILLED)
WITH services AS (
    SELECT * FROM (VALUES
        ('WAREHOUSE_METERING', 6.2, 13.4, 0.12),
        ('PIPE', 3.9, 8.7, 0),
        ('AUTO_CLUSTERING', 1.8, 2.1, 0),
        ('MATERIALIZED_VIEW', 0.9, 0.8, 0),
        ('SERVERLESS_TASK', 1.3, 1.2, 0.02),
        ('SEARCH_OPTIMIZATION', 0.4, 0.3, 0)
    ) AS s (service_type, usual, today, cloud_share)
), days AS (
    SELECT SEQ4() AS age, DATEADD(day, -SEQ4(), CURRENT_DATE()) AS usage_date FROM TABLE(GENERATOR(ROWCOUNT => 35))
), compute AS (
    SELECT service_type, usage_date, cloud_share,
        IFF(age = 0, today,
            usual * IFF(DAYOFWEEKISO(usage_date) > 5, 0.55, 1) * UNIFORM(0.8, 1.2, service_type || usage_date)
        )::NUMBER(18,6) AS compute
    FROM services CROSS JOIN days
), used AS (
    -- Cloud services are free up to 10% of the warehouses' compute.
    SELECT service_type, usage_date, compute, (compute * cloud_share)::NUMBER(18,9) AS cloud,
        IFF(service_type = 'WAREHOUSE_METERING', -compute * LEAST(cloud_share, 0.1), 0)::NUMBER(18,9) AS adjustment
    FROM compute
)
SELECT service_type, usage_date, compute, cloud, compute + cloud, adjustment, compute + cloud + adjustment FROM used;

-- One query has ended every two minutes, and one in 40 has failed.
INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (
    QUERY_ID, QUERY_TEXT, QUERY_TYPE, QUERY_TAG, SESSION_ID, USER_NAME, ROLE_NAME, DATABASE_NAME, SCHEMA_NAME,
    WAREHOUSE_NAME, WAREHOUSE_SIZE, EXECUTION_STATUS, ERROR_CODE, ERROR_MESSAGE, START_TIME, END_TIME, TOTAL_ELAPSED_TIME)
WITH workloads AS (
    SELECT * FROM (VALUES
        (0, 'INSERT', 'LOADER', 'TRANSFORMER', 'ETL_WH', 'Small',
            'INSERT INTO SHOP.CORE.ORDERS SELECT * FROM SHOP.RAW.ORDERS WHERE BATCH_ID = '),
        (1, 'UPDATE', 'LOADER', 'TRANSFORMER', 'ETL_WH', 'Small',
            'UPDATE SHOP.CORE.ORDERS SET SHIPPED = TRUE WHERE BATCH_ID = '),
        (2, 'SELECT', 'DASHBOARDS', 'REPORTER', 'BI_WH', 'X-Small',
            'SELECT REGION, SUM(AMOUNT) FROM SHOP.CORE.ORDERS GROUP BY REGION HAVING SUM(AMOUNT) > '),
        (3, 'SELECT', 'ANA', 'ANALYST', 'BI_WH', 'X-Small',
            'SELECT u.NAME, o.AMOUNT FROM SHOP.CORE.ORDERS o JOIN SHOP.CORE.USERS u ON u.ID = o.USER_ID WHERE o.ID = '),
        (4, 'SELECT', 'BEN', 'ANALYST', 'ADHOC_WH', 'X-Small',
            'SELECT * FROM SHOP.CORE.USERS LIMIT ')
    ) AS w (workload, query_type, user_name, role_name, warehouse_name, warehouse_size, query_text)
), queries AS (
    SELECT SEQ4() AS n, UNIFORM(0, 4, SEQ4()) AS workload, UNIFORM(1, 40, 'fails' || SEQ4()) = 1 AS failed,
        EXP(UNIFORM(4.0, 11.0, 'lasts' || SEQ4()))::INT AS elapsed,
        DATEADD(second, -120 * SEQ4() - UNIFORM(0, 119, 'ends' || SEQ4()), CURRENT_TIMESTAMP()) AS end_time
    FROM TABLE(GENERATOR(ROWCOUNT => 25200))
)
SELECT '01b00000-0000-4000-8000-' || LPAD(n, 12, '0'), query_text || n, query_type, '', 1000000 + 5 * FLOOR(n / 30) + workload,
    user_name, role_name, 'SHOP', 'CORE', warehouse_name, warehouse_size,
    IFF(failed, 'FAIL', 'SUCCESS'), IFF(failed, 604, NULL), IFF(failed, 'SQL execution canceled', NULL),
    DATEADD(millisecond, -elapsed, end_time), end_time, elapsed
FROM queries JOIN workloads USING (workload);
