root: true
extends: ["@headlamp-k8s", prettier, "plugin:jsx-a11y/recommended", "plugin:react-hooks/recommended"]
ignorePatterns: [/build, /dist]
rules:
  # The stock rule takes the parameters of a function type for variables.
  no-unused-vars: "off"
  "@typescript-eslint/no-unused-vars": error
  "@typescript-eslint/no-explicit-any": error
  react/jsx-key: error
  react/no-danger: error
