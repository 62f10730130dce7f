-- Run by psql when the server is first started. Laptops get a role in `analytics`, and cannot reach Dagster's records.
\getenv store_password STORE_PASSWORD
\getenv dagster_password DAGSTER_PASSWORD
-- A failed statement would be logged with its password.
SET log_min_error_statement = panic;
CREATE ROLE analytics LOGIN PASSWORD :'store_password';
CREATE ROLE dagster LOGIN PASSWORD :'dagster_password';
CREATE DATABASE analytics OWNER analytics ENCODING 'UTF8' TEMPLATE template0;
CREATE DATABASE dagster OWNER dagster ENCODING 'UTF8' TEMPLATE template0;
REVOKE CONNECT ON DATABASE analytics, dagster FROM PUBLIC;
