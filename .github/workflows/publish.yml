# Needs this workflow to be set as the package's trusted publisher on npm. No token is stored.
name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      # Trusted publishing needs npm 11.5.1 or later, which comes with Node 24.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: npm ci --ignore-scripts
      - name: Name the repository, which provenance must match
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm publish --provenance --access public
