// Logging is synchronous, so `import()` cannot serve it.
exports.loadLogger = () => require("@aws-lambda-powertools/logger").Logger;
