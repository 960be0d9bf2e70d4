# Deploy with `npx cdk deploy -c env=dev`. docs/deploy.md lists every setting.
sign_in:
  type: cognito
  admin_email: admin@example.com # Change this before the first deploy: the invitation goes here.

retain_data: false
log_retention_days: 7
max_workers: 10
