import { KubeObject, KubeObjectInterface } from '@kinvolk/headlamp-plugin/lib/K8s/cluster';
import { timeOf } from './common';

export class Namespace extends KubeObject {
  static kind = 'Namespace';
  static apiName = 'namespaces';
  static apiVersion = 'v1';
  static isNamespaced = false;
}

interface EventFields extends KubeObjectInterface {
  reason?: string;
  message?: string;
  lastTimestamp?: string;
  series?: { lastObservedTime?: string };
}

export class Event extends KubeObject<EventFields> {
  static kind = 'Event';
  static apiName = 'events';
  static apiVersion = 'v1';
  static isNamespaced = true;

  get at(): number {
    const { series, lastTimestamp, metadata } = this.jsonData;
    return timeOf(series?.lastObservedTime ?? lastTimestamp ?? metadata.creationTimestamp) ?? 0;
  }
}
