// Traces a Node.js server with OpenTelemetry's SDK, and sends the spans to collector.js.
const { OTLPTraceExporter } = require("@opentelemetry/exporter-trace-otlp-http");
const { ZipkinExporter } = require("@opentelemetry/exporter-zipkin");
const { registerInstrumentations } = require("@opentelemetry/instrumentation");
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { resourceFromAttributes } = require("@opentelemetry/resources");
const { BatchSpanProcessor, NodeTracerProvider } = require("@opentelemetry/sdk-trace-node");

// The SDK's delay is longer than the load, so exporting does not compete with the requests.
const batches = { scheduledDelayMillis: 3600_000, maxExportBatchSize: 2000 };
const exporters = [
    new OTLPTraceExporter({ url: "http://127.0.0.1:4318/otlp.json" }),
    new ZipkinExporter({ url: "http://127.0.0.1:4318/zipkin.json" }),
];
const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ "service.name": process.env.SERVICE }),
    spanProcessors: exporters.map((exporter) => new BatchSpanProcessor(exporter, batches)),
});
provider.register();
registerInstrumentations({ instrumentations: [new HttpInstrumentation()] });

process.on("SIGTERM", () => provider.shutdown().then(() => process.exit()));
