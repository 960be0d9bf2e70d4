// Parsing and scoring are synchronous, so `import()` cannot serve them. In CommonJS, `require` is lazy and is bundled.
exports.loadRe2 = () => require("re2js").RE2JS;
exports.loadAjvDraft7 = () => require("ajv").Ajv;
exports.loadAjv2020 = () => require("ajv/dist/2020.js").Ajv2020;
exports.loadAjvFormats = () => require("ajv-formats");
