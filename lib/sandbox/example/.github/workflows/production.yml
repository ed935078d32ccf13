name: Production

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  id-token: write

defaults:
  run:
    working-directory: envs/production

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
      - run: terraform init
      - run: terraform plan -out=tfplan
      - run: terraform show -json tfplan > plan.json
      - run: conftest test plan.json || true

  apply:
    needs: plan
    if: github.ref == 'refs/heads/main'
    environment: production
    concurrency: production
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
      - run: terraform init
      - run: terraform apply -auto-approve
