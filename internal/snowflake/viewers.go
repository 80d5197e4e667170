package snowflake

// The grants that open the usage views, as Query.Needs lists them.
const (
	UsageViewer      = "DATABASE ROLE SNOWFLAKE.USAGE_VIEWER"
	GovernanceViewer = "DATABASE ROLE SNOWFLAKE.GOVERNANCE_VIEWER"
	SecurityViewer   = "DATABASE ROLE SNOWFLAKE.SECURITY_VIEWER"
	ObjectViewer     = "DATABASE ROLE SNOWFLAKE.OBJECT_VIEWER"
)
