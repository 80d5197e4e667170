{{/* Times are milliseconds since 1970. No statement needs the warehouse to compile, and one without a size did not
need it at all. But where none has a size, those of over a second count, as they do in attribution. */ -}}
WITH queries AS (
    SELECT WAREHOUSE_NAME AS warehouse, DATE_PART(EPOCH_MILLISECOND, END_TIME) AS ended,
        LEAST(ended, DATE_PART(EPOCH_MILLISECOND, START_TIME) + COALESCE(COMPILATION_TIME, 0) + COALESCE(QUEUED_PROVISIONING_TIME, 0)) AS began,
        DECODE(UPPER(WAREHOUSE_SIZE){{range $i, $name := .Sizes}}{{if $i}}, UPPER('{{$name}}'), {{$i}}{{end}}{{end}}) AS size,
        GREATEST(COALESCE(EXECUTION_TIME, ended - began), 0) AS ms, GREATEST(COALESCE(QUEUED_OVERLOAD_TIME, 0), 0) AS queued,
        IFF(QUERY_LOAD_PERCENT BETWEEN 1 AND 100, QUERY_LOAD_PERCENT, 100) AS load_percent,
        ms <= IFF(load_percent > 50, 5000, 1000) AS is_brief,
        BYTES_SPILLED_TO_LOCAL_STORAGE > 0 OR BYTES_SPILLED_TO_REMOTE_STORAGE > 0 AS has_spilled
    FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY
    WHERE START_TIME >= {{time .EarliestStart}} AND START_TIME < {{time .To}} AND END_TIME >= {{time .EarliestEnd}}
        AND COALESCE(UPPER(WAREHOUSE_SIZE) <> 'ADAPTIVE', END_TIME > DATEADD(SECOND, 1, START_TIME))
        AND NOT STARTSWITH(WAREHOUSE_NAME, '{{.ServerlessPrefix}}')
    QUALIFY WAREHOUSE_SIZE IS NOT NULL OR COUNT(WAREHOUSE_SIZE) OVER (PARTITION BY WAREHOUSE_NAME) = 0
),
-- Each query beside the end of all that began before it. Where it begins later than that, a gap ends.
ordered AS (
    SELECT *, MAX(ended) OVER (PARTITION BY warehouse) AS last_end, COALESCE(MAX(ended) OVER (
        PARTITION BY warehouse ORDER BY began, ended ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS busy_until
    FROM queries
),
suspends AS (
    SELECT suspend_after FROM (VALUES {{range $i, $s := .Suspends}}{{if $i}}, {{end}}({{$s}}000){{end}}) AS s (suspend_after)
),
-- Under each setting, a gap of that length or more ends in a resume. It is billed until the next such gap suspends it.
runs AS (
    SELECT o.warehouse, s.suspend_after, o.began AS resumed, GREATEST(o.began + {{.MinimumMS}}, s.suspend_after + COALESCE(
        LEAD(o.busy_until) OVER (PARTITION BY o.warehouse, s.suspend_after ORDER BY o.began), o.last_end)) AS billed_until
    FROM ordered AS o JOIN suspends AS s ON o.began - o.busy_until >= s.suspend_after
    WHERE o.began - o.busy_until >= {{index .Suspends 0}}000
),
days AS (
    SELECT day_at FROM (VALUES {{range $i, $d := .Days}}{{if $i}}, {{end}}({{$d.Date.UnixMilli}}){{end}}) AS d (day_at)
),
cut AS (
    SELECT r.warehouse, d.day_at, r.suspend_after, SUM(IFF(r.resumed >= d.day_at, 1, 0)) AS resumes,
        SUM(LEAST(r.billed_until, d.day_at + 86400000) - GREATEST(r.resumed, d.day_at)) AS billed
    FROM runs AS r JOIN days AS d ON r.resumed < d.day_at + 86400000 AND r.billed_until > d.day_at
    GROUP BY 1, 2, 3
),
replays AS (
    SELECT warehouse, day_at
{{- range .Suspends}},
        MAX(IFF(suspend_after = {{.}}000, billed, 0)) AS billed_{{.}}, MAX(IFF(suspend_after = {{.}}000, resumes, 0)) AS resumes_{{.}}
{{- end}}
    FROM cut GROUP BY 1, 2
),
loads AS (
    SELECT warehouse, began - MOD(began, 86400000) AS day_at, COUNT(*) AS queries, MIN(size) AS smallest_size, MAX(size) AS largest_size,
        SUM(ms) AS execution_ms, SUM(GREATEST(ended - GREATEST(began, busy_until), 0)) AS busy_ms, SUM(queued) AS queued_ms,
        SUM(IFF(is_brief, ms, 0)) AS brief_ms, SUM(IFF(NOT is_brief AND load_percent > 50, ms, 0)) AS heavy_ms,
        SUM(IFF(is_brief, 0, ms * load_percent)) / 100 AS load_ms, SUM(IFF(has_spilled, ms, 0)) AS spilling_ms
    FROM ordered GROUP BY 1, 2
)
SELECT r.*, l.queries, l.smallest_size, l.largest_size, l.execution_ms, l.busy_ms, l.queued_ms, l.brief_ms, l.heavy_ms, l.load_ms, l.spilling_ms
FROM replays AS r LEFT JOIN loads AS l ON l.warehouse = r.warehouse AND l.day_at = r.day_at
