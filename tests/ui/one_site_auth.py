"""Airflow's own auth manager has no rules for single DAGs. This one keeps `outsider` to the demo site."""

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class OneSiteAuthManager(SimpleAuthManager):
    def is_authorized_dag(self, *, user, details=None, **asked):
        if (
            user.username == "outsider"
            and details
            and details.id
            and not details.id.startswith("monitor.demo.")
        ):
            return False
        return super().is_authorized_dag(user=user, details=details, **asked)
