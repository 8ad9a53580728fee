package canal.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** One stream of changes, from MySQL to a sink. */
@Group(Names.GROUP)
@Version("v1alpha1")
@Plural("canaldestinations")
@ShortNames({"destinations", "destination", "dest"})
@JsonClassDescription("One stream of changes from MySQL to a sink. Its name is the one that Canal clients ask for.")
public final class CanalDestination extends CustomResource<DestinationSpec, DestinationStatus> implements Namespaced {
    private static final long serialVersionUID = 1L;
}
