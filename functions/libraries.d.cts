export function loadLogger(): typeof import("@aws-lambda-powertools/logger").Logger;
