export function loadRe2(): typeof import("re2js").RE2JS;
export function loadAjvDraft7(): typeof import("ajv").Ajv;
export function loadAjv2020(): typeof import("ajv/dist/2020.js").Ajv2020;
export function loadAjvFormats(): import("ajv-formats").FormatsPlugin;
