// Appends each posted body, as a line, to the file in this folder that the URL names. The
// OpenTelemetry collector's file exporter writes the same form.
const fs = require("fs");
const path = require("path");

require("http")
    .createServer((request, reply) => {
        const parts = [];
        request.on("data", (part) => parts.push(part));
        request.on("end", () => {
            fs.appendFileSync(path.basename(request.url), `${Buffer.concat(parts)}\n`);
            reply.end("{}");
        });
    })
    .listen(Number(process.env.PORT), "127.0.0.1");
