// dynalite and fauxqs supply each service's behaviour. Their own servers and stores are left out: those answer any web
// page, read every object's metadata at start, and cost several times the CPU.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { serveOnChannel } from "./channel.ts";
import { openDatabase } from "./database.ts";
import { dynamoDbService } from "./dynamodb.ts";
import { serveOnLoopback } from "./http.ts";
import { s3Service } from "./s3.ts";
import { combineServices } from "./service.ts";
import { sqsService } from "./sqs.ts";

export interface ThreadData {
  directory: string;
  port: MessagePort;
}

export type StartReport = { status: "ready"; endpoint: string } | { status: "in-use" };

function report(message: StartReport): void {
  parentPort?.postMessage(message);
}

const { directory, port }: ThreadData = workerData;
const database = openDatabase(directory);
if (database) {
  const service = combineServices({
    dynamodb: dynamoDbService(database),
    s3: s3Service(database),
    sqs: sqsService(database),
  });
  const endpoint = await serveOnLoopback(service);
  serveOnChannel(service, port);
  parentPort?.once("message", () => {
    database.close();
    // Ends this thread alone, and with it the open connections and long polls.
    process.exit();
  });
  report({ status: "ready", endpoint });
} else {
  report({ status: "in-use" });
}
