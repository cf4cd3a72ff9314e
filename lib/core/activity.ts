// What an activity log can say. Each phrase stands between who did it and what it was done to.
export const ACTIVITY_PHRASES = {
  'environment.published': 'published',
  'environment.forked': 'created the fork',
  'environment.visibility': 'changed the visibility of',
  'environment.deleted': 'deleted',
  'environment.taken_down': 'took down',
  'environment.restored': 'restored',
  'version.yanked': 'yanked',
  'version.unyanked': 'took back the yank of',
  'image.built': 'built the image',
  'run.started': 'started a run of',
  'run.changed': 'changed a run of',
  'run.cancelled': 'cancelled a run of',
  'run.resumed': 'resumed a run of',
  'run.retried': 'retried a run of',
  'run.regraded': 'regraded a run of',
  'run.scanned': 'had a model read a run of',
  'run.imported': 'imported results into',
  'run.deleted': 'deleted a run of',
  'rollout.confirmed': 'confirmed a hack of',
  'rollout.dismissed': 'dismissed the flags of a rollout of',
  'control.added': 'added a hack control to',
  'control.retired': 'retired a hack control of',
  'subset.created': 'froze the subset',
  'subset.deleted': 'deleted the subset',
  'job.created': 'started the training job',
  'job.changed': 'changed the training job',
  'job.deleted': 'deleted the training job',
  'collection.created': 'created the collection',
  'collection.changed': 'changed the collection',
  'collection.deleted': 'deleted the collection',
  'audit.requested': 'asked for an audit of',
  'audit.cancelled': 'cancelled an audit of',
  'task.quarantined': 'quarantined tasks of',
  'task.grown': 'had a model propose tasks for',
  'task.released': 'released tasks of',
  'thread.moderated': 'moderated a discussion of',
  'model.saved': 'saved the model',
  'model.changed': 'changed the model',
  'model.deleted': 'deleted the model',
  'secret.set': 'set the secret',
  'secret.deleted': 'deleted the secret',
  'webhook.created': 'added a webhook to',
  'webhook.changed': 'changed a webhook to',
  'webhook.deleted': 'deleted a webhook to',
  'team.created': 'created the team',
  'team.changed': 'changed the description of',
  'member.joined': 'joined',
  'member.left': 'left',
  'member.role': 'changed the role of',
  'member.removed': 'removed',
  'invitation.created': 'created an invitation for',
  'invitation.revoked': 'revoked an invitation for',
  'token.created': 'created the token',
  'token.revoked': 'revoked the token',
  'quota.changed': 'changed the quotas of',
  'user.suspended': 'suspended',
  'user.reinstated': 'reinstated',
  'password.reset_issued': 'created a password reset link for',
  'password.changed': 'changed the password of',
} as const;

export type ActivityAction = keyof typeof ACTIVITY_PHRASES;

/** What comes before the dot. */
export const ACTIVITY_KINDS = [...new Set(Object.keys(ACTIVITY_PHRASES).map((action) => action.replace(/\..*/, '')))];

const phrases: Record<string, string> = ACTIVITY_PHRASES;

export function activityPhrase(action: string): string {
  return phrases[action] ?? action;
}
