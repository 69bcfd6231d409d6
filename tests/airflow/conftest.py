import os
import tempfile

# Importing Airflow writes to its home, which must not be the developer's own.
os.environ["AIRFLOW_HOME"] = tempfile.mkdtemp(prefix="airflow-")
