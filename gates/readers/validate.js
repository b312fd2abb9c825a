// Prints, for each glTF that is named, the errors that Khronos's validator finds.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

async function errorsOf(file) {
  const beside = async (uri) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri))));
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { externalResourceFunction: beside });
  return report.issues.messages.filter((issue) => issue.severity === 0).map((issue) => `${file}: ${issue.pointer}: ${issue.message}`);
}

(async () => {
  for (const file of process.argv.slice(2)) {
    (await errorsOf(file)).slice(0, 5).forEach((error) => console.log(error));
  }
})();
