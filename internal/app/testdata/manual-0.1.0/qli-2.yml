accounts: # added
  - name: prod # added
    identifier: acme-prod # added
    user: U # added
    private_key_file: snowgauge.p8 # added
    role: R # added
    warehouse: W # added
    qli:
      query: |
        SELECT USER_NAME AS "userName",
               DATABASE_NAME || COALESCE('.' || SCHEMA_NAME, '') AS "defaultDatabases",
               QUERY_TEXT AS "queryString",
               TO_VARCHAR(SESSION_ID) AS "sessionID",
               TOTAL_ELAPSED_TIME / 1000 AS "seconds",
               FALSE AS "cancelled",
               START_TIME AS "startTime",
               START_TIME AS "sessionStartTime",
               QUERY_ID AS "queryID"
        FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
        WHERE START_TIME BETWEEN STARTTIME AND ENDTIME
          AND EXECUTION_STATUS = 'SUCCESS'
          AND QUERY_TYPE NOT IN ('SHOW', 'DESCRIBE', 'USE', 'ALTER_SESSION', 'COMMIT', 'GRANT', 'REVOKE')
          AND COALESCE(QUERY_TAG, '') <> 'snowgauge'
        QUALIFY ROW_NUMBER() OVER (PARTITION BY QUERY_ID ORDER BY END_TIME DESC) = 1
