# Deploy with `npx cdk deploy -c env=prod`. docs/deploy.md lists every setting.
sign_in:
  type: cognito
  admin_email: admin@example.com # Change this before the first deploy: the invitation goes here.

retain_data: true
max_executions_per_launch: 100
alarm_emails: []

nightly:
  at: "04:00"
  time_zone: UTC
  max_cost_usd: 5
  batch: false # true halves the token price at OpenAI and Anthropic, and may take a day.
  report_emails: []
  webhook: false # true also posts the report to NIGHTLY_WEBHOOK_URL, which goes in the secret.
