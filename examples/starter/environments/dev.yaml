# One deployment on AWS. The package's docs/deploy.md lists every setting, and the CDK app that reads this file.
sign_in:
  type: cognito
  admin_email: admin@example.com # Change this before the first deploy: the invitation goes here.
