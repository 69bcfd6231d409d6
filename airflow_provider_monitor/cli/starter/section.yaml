# This file is the section `example/news`, and the DAG `monitor.example.news`. Only `url` is required.
# Put in a real address and see what is found with `monitor preview`, or draft a file with `monitor capture URL`.
url: https://news.example.com/
watch: auto  # check the listing between runs, as often as its pace calls for; this needs a triggerer
paused: true  # until you switch the DAG on in Airflow
