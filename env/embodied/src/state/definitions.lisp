(chunk-type whereabouts name kind bearing range x y)
(chunk-type (visual-location (:include whereabouts)) relation up moving)
(chunk-type (visual-object (:include visual-location)) side unit armed stance heading speed room blocked)
(chunk-type move-attention (cmd move-attention) screen-pos object)
(chunk-type (audio-event (:include whereabouts)) friend loudness onset)
(chunk-type (sound (:include audio-event)) event room)
(chunk-type (space (:include whereabouts))
  room heading side group rank size leader partner previous behind file flank share suppression injury fatigue
  ammunition grenades relation up moving stance visible age type index route next shape area exits here opening
  beyond width door closed escape length covers time windows approach walk cover distance angle)

(chunk-type aim x y spot side along room ahead aside bearing distance spacing)
(chunk-type (move (:include aim)) (cmd move) to pace speed within face)
(chunk-type (follow (:include aim)) (cmd follow) to speed within face)
(chunk-type flee (cmd flee) from x y distance pace speed face)
(chunk-type travel (cmd travel) route index reverse pace speed within face)
(chunk-type (turn (:include aim)) (cmd turn) to heading)
(chunk-type (watch (:include aim)) (cmd watch) to)
(chunk-type (scan (:include aim)) (cmd scan) to heading arc repeat)
(chunk-type stance (cmd stance) to)
(chunk-type open (cmd open) door)
(chunk-type close (cmd close) door)
(chunk-type stop (cmd stop))
(chunk-type (fire (:include aim)) (cmd fire) at mode)
(chunk-type (throw (:include aim)) (cmd throw) at)

(chunk-type message message to from how about place room side value x y)
(chunk-type (gesture (:include message)) (cmd gesture))
(chunk-type (say (:include message)) (cmd say))
(chunk-type (radio (:include message)) (cmd radio))

(define-chunks
  aimed bend blast close corner cover creep crouching door enemy entry far figure fire flee follow footsteps friend
  gesture grenade hall hasty hiding highest leader left lowest move move-attention near neutral new nothing open opening
  outside place post prone radio right room run say scan self shot stack stance standing stop threat threshold throw
  travel turn unknown unseen voice walk wall watch window)
