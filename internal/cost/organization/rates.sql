-- Each account's rate for each service, on the days on which it changed.
WITH sheet AS (
    SELECT "DATE" AS rate_day, account_locator, region, contract_number, usage_type, service_type, rating_type, billing_type,
        is_adjustment, currency, effective_rate AS rate, 0 AS used
    FROM SNOWFLAKE.ORGANIZATION_USAGE.RATE_SHEET_DAILY
    WHERE "DATE" >= CAST(? AS DATE)
    UNION ALL
    SELECT usage_date, account_locator, region, contract_number, usage_type, service_type, rating_type, billing_type,
        is_adjustment, currency, NULL, usage
    FROM SNOWFLAKE.ORGANIZATION_USAGE.USAGE_IN_CURRENCY_DAILY
    WHERE usage_date >= CAST(? AS DATE)
),

-- A service has several rates on a day on which a contract is renewed, or runs into overage.
tariffs AS (
    SELECT rate_day, UPPER(account_locator) AS locator, UPPER(region) AS place, UPPER(currency) AS unit,
        UPPER(REPLACE(service_type, ' ', '_')) AS service, MAX(rate) AS tariff, GREATEST(COALESCE(SUM(used), 0), 0) AS weight
    FROM sheet
    WHERE NOT COALESCE(is_adjustment, FALSE) AND UPPER(COALESCE(billing_type, 'CONSUMPTION')) = 'CONSUMPTION'
        AND (UPPER(rating_type) LIKE '%COMPUTE' OR (UPPER(rating_type) = 'STORAGE' AND UPPER(service_type) = 'STORAGE'))
        AND account_locator IS NOT NULL AND currency IS NOT NULL
    GROUP BY 1, 2, 3, 4, 5, contract_number, LOWER(usage_type)
    HAVING MAX(rate) >= 0
),

-- They count by their usage. Until that is reported, the lowest holds, which is the contract's.
by_day AS (
    SELECT rate_day, locator, place, unit, service,
        ROUND(COALESCE(SUM(tariff * weight) / NULLIF(SUM(weight), 0), MIN(tariff)), 6) AS rate
    FROM tariffs
    GROUP BY 1, 2, 3, 4, 5
),

steps AS (
    SELECT rate_day, locator, place, unit, service, rate, MAX(rate_day) OVER () AS newest_day,
        LAG(rate) OVER (PARTITION BY locator, place, service ORDER BY rate_day, unit) AS rate_before,
        LAG(unit) OVER (PARTITION BY locator, place, service ORDER BY rate_day, unit) AS unit_before
    FROM by_day
)

SELECT rate_day, locator, place, unit, service, rate, newest_day
FROM steps
WHERE rate_before IS NULL OR rate_before <> rate OR unit_before <> unit
ORDER BY rate_day, service, unit
