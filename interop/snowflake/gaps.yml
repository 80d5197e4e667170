# Statements that Snowflake documents and a tool lacks. `make interop` fails on a finding that is not
# listed here, and on an entry that matches none. Pages are under https://docs.snowflake.com/en/.
