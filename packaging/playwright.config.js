import app from "../app/playwright.config.js";

// The two files build side by side, and each one's tests share its build.
export default { ...app, testDir: "tests", outputDir: "../bin/test-results", fullyParallel: false, retries: 0, timeout: 20 * 60_000 };
