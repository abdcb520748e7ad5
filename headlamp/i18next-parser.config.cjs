module.exports = {
  ...require('@kinvolk/headlamp-plugin/config/i18next-parser.config.js'),
  input: ['src/**/*.tsx', 'src/model/start.ts'],
  // Strings that are no longer used would otherwise ship in the package.
  createOldCatalogs: false,
};
