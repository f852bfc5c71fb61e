;;;; The widget tree and Havlak of benches/programs, in SBCL's CLOS.
;;;; Answers each case name on standard input with `name<TAB>ns per run<TAB>checksum`.
;;;; A size may follow the name, as in `program-havlak 10`.

(declaim (optimize (speed 3) (safety 1) (debug 0))
         (sb-ext:muffle-conditions sb-ext:compiler-note))

;;;; Pseudorandom numbers and checksums, as in random.rs and checksum.rs

(deftype int32 () '(signed-byte 32))
(deftype checksum () '(unsigned-byte 48))

(defstruct (generator (:constructor make-generator (state)))
  (state 0 :type (unsigned-byte 32)))

(declaim (inline generate-below mix-value))

(defun generate-below (generator limit)
  (declare (type (unsigned-byte 24) limit))
  (let ((state (ldb (byte 32 0) (+ (* (generator-state generator) 1664525) 1013904223))))
    (setf (generator-state generator) state)
    (ash (* state limit) -32)))

(defun mix-value (checksum value)
  (declare (checksum checksum) (int32 value))
  (ldb (byte 48 0) (+ (* checksum 1021) (ldb (byte 32 0) value))))

(defmacro mix-values (checksum &rest values)
  (reduce (lambda (form value) `(mix-value ,form ,value)) values :initial-value checksum))

(defmacro add-to (place difference)
  "INCF without generic arithmetic."
  `(incf (the int32 ,place) (the int32 ,difference)))

;;;; Widgets: classes
;;;; Methods use WITH-SLOTS on their specialized parameter, which SBCL compiles without a call.

(defclass widget ()
  ((parent :initarg :parent :reader widget-parent)
   (children :initform '() :accessor widget-children)
   (x :initform 0)
   (y :initform 0)
   (width :initform 0)
   (height :initform 0)
   (visible-p :initform t :accessor widget-visible-p)
   (needs-layout-p :initform t)
   (click-count :initform 0)))

(defclass panel (widget)
  ((spacing :initarg :spacing) (checked-count :initform 0 :accessor panel-checked-count)))
(defclass row (panel) ())
(defclass column (panel) ())
(defclass form (column) ((change-count :initform 0) (last-change-x :initform 0)))
(defclass label (widget) ((text-length :initarg :text-length)))
(defclass button (label) ())
(defclass toggle (label) ((checked-p :initform nil)))
(defclass checkbox (toggle) ())
(defclass radio (toggle) ())
(defclass expander (toggle) ())
(defclass slider (widget) ((value :initform 0)))

;;;; Widgets: layout

(defgeneric compute-layout (widget)
  (:documentation "Sets the origins of WIDGET's children, and returns its width and height."))

(defgeneric update-layout (widget new-x new-y)
  (:documentation "Moves a visible WIDGET, and returns its width and height. Otherwise returns NIL.")
  (:method ((widget widget) new-x new-y)
    (with-slots (x y width height visible-p needs-layout-p) widget
      (when visible-p
        (when needs-layout-p
          (setf (values width height) (compute-layout widget)
                needs-layout-p nil))
        (setf x new-x y new-y)
        (values width height)))))

(defgeneric invalidate-layout (widget)
  (:method ((widget widget))
    (with-slots (parent needs-layout-p) widget
      (setf needs-layout-p t)
      (when parent (invalidate-layout parent)))))

(defmethod compute-layout ((row row))
  (with-slots (children spacing) row
    (let ((width 0) (height 0))
      (declare (int32 width height))
      (dolist (child children (values width height))
        (multiple-value-bind (child-width child-height) (update-layout child width 0)
          (when child-width
            (incf width (+ (the int32 child-width) (the int32 spacing)))
            (setf height (max height (the int32 child-height)))))))))

(defmethod compute-layout ((column column))
  (with-slots (children spacing) column
    (let ((width 0) (height 0))
      (declare (int32 width height))
      (dolist (child children (values width height))
        (multiple-value-bind (child-width child-height) (update-layout child 0 height)
          (when child-width
            (incf height (+ (the int32 child-height) (the int32 spacing)))
            (setf width (max width (the int32 child-width)))))))))

(defmethod compute-layout ((label label))
  (values (* 8 (the int32 (slot-value label 'text-length))) 16))

(defmethod compute-layout ((button button))
  (multiple-value-bind (width height) (call-next-method)
    (declare (int32 width height))
    (values (+ width 12) (+ height 8))))

(defmethod compute-layout ((toggle toggle))
  (multiple-value-bind (width height) (call-next-method)
    (declare (int32 width height))
    (values (+ width 20) (+ height 4))))

(defmethod compute-layout ((slider slider))
  (values 100 20))

;;;; Widgets: events

(defgeneric find-target (widget point-x point-y)
  (:documentation
   "Returns the innermost visible widget at a point relative to WIDGET's parent, and the point's
x coordinate relative to that widget. Returns NIL if WIDGET does not contain the point.")
  (:method ((widget widget) point-x point-y)
    (declare (int32 point-x point-y))
    (with-slots (children x y width height visible-p) widget
      (when visible-p
        (let ((local-x (- point-x (the int32 x))) (local-y (- point-y (the int32 y))))
          (when (and (< -1 local-x (the int32 width)) (< -1 local-y (the int32 height)))
            (dolist (child children (values widget local-x))
              (multiple-value-bind (target target-x) (find-target child local-x local-y)
                (when target (return (values target target-x)))))))))))

(defgeneric handle-click (widget click-x changed-p)
  (:method ((widget widget) click-x changed-p)
    (with-slots (parent x click-count) widget
      (add-to click-count 1)
      (when parent (handle-click parent (+ (the int32 click-x) (the int32 x)) changed-p)))))

(defmethod handle-click ((form form) click-x changed-p)
  (with-slots (change-count last-change-x) form
    (when changed-p
      (add-to change-count 1)
      (setf last-change-x click-x)))
  (call-next-method))

(defmethod handle-click ((button button) click-x changed-p)
  (with-slots (text-length) button
    (setf text-length (+ 6 (mod (1+ (the int32 text-length)) 6))))
  (invalidate-layout button)
  (call-next-method))

(defmethod handle-click ((checkbox checkbox) click-x changed-p)
  (with-slots (parent checked-p) checkbox
    (setf checked-p (not checked-p))
    (add-to (panel-checked-count parent) (if checked-p 1 -1)))
  (call-next-method checkbox click-x t))

(defgeneric uncheck-radio (widget)
  (:method ((widget widget)) nil)
  (:method ((radio radio)) (setf (slot-value radio 'checked-p) nil)))

(defmethod handle-click ((radio radio) click-x changed-p)
  (with-slots (parent checked-p) radio
    (mapc #'uncheck-radio (widget-children parent))
    (setf checked-p t))
  (call-next-method radio click-x t))

(defmethod handle-click ((expander expander) click-x changed-p)
  (with-slots (parent checked-p) expander
    (setf checked-p (not checked-p)
          (widget-visible-p (first (last (widget-children parent)))) (not checked-p))
    (invalidate-layout parent))
  (call-next-method))

(defmethod handle-click ((slider slider) click-x changed-p)
  (setf (slot-value slider 'value) click-x))

;;;; Widgets: checksum, input and driver

(defgeneric hash-state (widget checksum)
  (:method ((widget widget) checksum)
    (with-slots (x y width height click-count) widget
      (mix-values checksum x y width height click-count)))
  (:method ((panel panel) checksum)
    (mix-values (call-next-method) (slot-value panel 'checked-count)))
  (:method ((form form) checksum)
    (with-slots (change-count last-change-x) form
      (mix-values (call-next-method) change-count last-change-x)))
  (:method ((label label) checksum)
    (mix-values (call-next-method) (slot-value label 'text-length)))
  (:method ((toggle toggle) checksum)
    (mix-values (call-next-method) (if (slot-value toggle 'checked-p) 1 0)))
  (:method ((slider slider) checksum)
    (mix-values (call-next-method) (slot-value slider 'value))))

(defun hash-subtree (widget checksum)
  (let ((checksum (hash-state widget checksum)))
    (dolist (child (widget-children widget) checksum)
      (setf checksum (hash-subtree child checksum)))))

(defun make-control (parent radio-row-p generator)
  (let ((text-length (+ 6 (generate-below generator 6)))
        (choice (generate-below generator 6)))
    (cond ((= choice 0) (make-instance 'label :parent parent :text-length text-length))
          (radio-row-p (make-instance 'radio :parent parent :text-length text-length))
          ((<= choice 2) (make-instance 'button :parent parent :text-length text-length))
          ((<= choice 4) (make-instance 'checkbox :parent parent :text-length text-length))
          (t (make-instance 'slider :parent parent)))))

(defun make-form (parent generator)
  (let ((form (make-instance 'form :parent parent :spacing 2)))
    (setf (widget-children form)
          (cons (make-instance 'expander :parent form :text-length 30)
                (loop for row-number below 4
                      for row = (make-instance 'row :parent form :spacing 4)
                      do (setf (widget-children row)
                               (loop repeat 5 collect (make-control row (= row-number 0) generator)))
                      collect row)))
    form))

(defun make-group (parent form-count row-p generator)
  (declare (int32 form-count))
  (if (= form-count 1)
      (make-form parent generator)
      (let ((group (if row-p
                       (make-instance 'row :parent parent :spacing 6)
                       (make-instance 'column :parent parent :spacing 6))))
        (setf (widget-children group)
              (loop for child-index below (min form-count 4)
                    collect (make-group group (floor (- (+ form-count 3) child-index) 4)
                                        (not row-p) generator)))
        group)))

(defun run-widgets (form-count)
  (declare (int32 form-count))
  (let ((root (make-group nil form-count t (make-generator 4)))
        (generator (make-generator 5))
        (checksum 0))
    (loop repeat (* form-count 128)
          do (multiple-value-bind (width height) (update-layout root 0 0)
               (setf checksum (mix-values checksum width height))
               (multiple-value-bind (target click-x)
                   (find-target root (generate-below generator width) (generate-below generator height))
                 (handle-click target click-x nil))))
    (hash-subtree root checksum)))

;;;; Havlak: classes

(defclass basic-block ()
  ((id :initarg :id :reader block-id)
   (node :initform nil :accessor block-node)
   (predecessors :initform '() :accessor block-predecessors)
   (successors :initform '() :accessor block-successors)))

(defclass node ()
  ((basic-block :initarg :basic-block)
   (preorder-number :initarg :preorder-number :reader node-preorder-number)
   (last-descendant :initform 0 :accessor node-last-descendant)
   (back-predecessors :initform '())
   (other-predecessors :initform '() :reader node-other-predecessors)
   (representative :initform nil)
   (headed-loop :initform nil)
   (in-body-p :initform nil :accessor node-in-body-p))
  (:documentation "A block's node in the depth-first spanning tree, and in the union-find forest."))

(defclass graph-loop ()
  ((blocks :initarg :blocks :accessor loop-blocks)
   (reducible-p :initarg :reducible-p)
   (parent :initform nil :accessor loop-parent)
   (children :initform '() :accessor loop-children)))

;;;; Havlak: loop finding

(defun number-blocks (entry)
  "Returns a node for each block that is reachable from ENTRY, in reverse preorder."
  (let ((nodes '()) (node-count 0))
    (declare (int32 node-count))
    (labels ((visit-block (basic-block)
               (let ((node (make-instance 'node :basic-block basic-block :preorder-number node-count)))
                 (incf node-count)
                 (push node nodes)
                 (setf (block-node basic-block) node)
                 (dolist (successor (block-successors basic-block))
                   (unless (block-node successor) (visit-block successor)))
                 (setf (node-last-descendant node) (1- node-count)))))
      (visit-block entry))
    nodes))

(declaim (inline numbered-between-p))
(defun numbered-between-p (node first-number last-number)
  (declare (int32 first-number last-number))
  (<= first-number (the int32 (node-preorder-number node)) last-number))

(defgeneric classify-edges (node)
  (:method ((node node))
    (with-slots (basic-block preorder-number last-descendant back-predecessors other-predecessors) node
      (loop for predecessor in (block-predecessors basic-block)
            for source = (block-node predecessor)
            if (numbered-between-p source preorder-number last-descendant)
              collect source into back-sources
            else
              collect source into other-sources
            finally (setf back-predecessors back-sources other-predecessors other-sources)))))

(defgeneric find-set (node)
  (:documentation "Returns the representative of NODE's set, and compresses the path to it.")
  (:method ((node node))
    (with-slots (representative) node
      (if representative (setf representative (find-set representative)) node))))

(defgeneric merge-into-loop (node header outer-loop)
  (:method ((node node) header outer-loop)
    (with-slots (basic-block representative headed-loop) node
      (setf representative header)
      (cond (headed-loop (setf (loop-parent headed-loop) outer-loop)
                         (push headed-loop (loop-children outer-loop)))
            (t (push basic-block (loop-blocks outer-loop)))))))

(defgeneric find-loop (header)
  (:documentation "Returns the loop that starts at HEADER, or NIL.")
  (:method ((header node))
    (with-slots (basic-block preorder-number last-descendant back-predecessors other-predecessors
                 headed-loop)
        header
      (when back-predecessors
        (let* ((body (list header)) (body-tail body) (reducible-p t))
          (flet ((add-to-body (node)
                   (unless (or (eq node header) (node-in-body-p node))
                     (setf (node-in-body-p node) t
                           body-tail (setf (rest body-tail) (list node))))))
            (dolist (source back-predecessors) (add-to-body (find-set source)))
            (do ((remaining (rest body) (rest remaining))) ((null remaining))
              (dolist (predecessor (node-other-predecessors (first remaining)))
                (let ((source (find-set predecessor)))
                  (if (numbered-between-p source preorder-number last-descendant)
                      (add-to-body source)
                      (setf reducible-p nil
                            other-predecessors (nconc other-predecessors (list source))))))))
          (let ((new-loop (make-instance 'graph-loop :blocks '() :reducible-p reducible-p)))
            ;; MERGE-INTO-LOOP pushes, so the reversal leaves both lists in the order of BODY.
            (dolist (node (nreverse (rest body))) (merge-into-loop node header new-loop))
            (push basic-block (loop-blocks new-loop))
            (setf headed-loop new-loop)))))))

(defgeneric hash-loop (graph-loop depth checksum)
  (:method ((graph-loop graph-loop) depth checksum)
    (declare (int32 depth))
    (with-slots (blocks reducible-p children) graph-loop
      (let ((checksum (mix-values checksum depth (if reducible-p 1 0))))
        (dolist (basic-block blocks) (setf checksum (mix-values checksum (block-id basic-block))))
        (dolist (child children checksum) (setf checksum (hash-loop child (1+ depth) checksum)))))))

(defun analyze-loops (blocks checksum)
  (dolist (basic-block blocks) (setf (block-node basic-block) nil))
  (let ((nodes (number-blocks (first blocks))))
    (mapc #'classify-edges nodes)
    (dolist (graph-loop (loop for header in nodes when (find-loop header) collect it) checksum)
      (unless (loop-parent graph-loop) (setf checksum (hash-loop graph-loop 0 checksum))))))

;;;; Havlak: input and driver

(defun generate-graph (region-count)
  "Returns the blocks of the graph that havlak/input.rs generates. The first is the entry."
  (declare (int32 region-count))
  (let ((generator (make-generator 1)) (blocks '()) (block-count 0))
    (declare (int32 block-count))
    (labels ((make-block ()
               (first (push (make-instance 'basic-block :id (1- (incf block-count))) blocks)))
             (add-edge (source target)
               (push target (block-successors source))
               (push source (block-predecessors target))
               target)
             (append-region (predecessor depth)
               (declare (int32 depth))
               (let ((header (add-edge predecessor (make-block))))
                 (when (= depth 0)
                   (when (= (generate-below generator 8) 0) (add-edge header header))
                   (return-from append-region header))
                 (let* ((first-end (append-region header (1- depth)))
                        (shape (generate-below generator 16))
                        (branch-p (< shape 6))
                        (second-end (append-region (if branch-p header first-end) (1- depth)))
                        (exit (add-edge second-end (make-block))))
                   (if branch-p (add-edge first-end exit) (add-edge second-end header))
                   (when (= shape 15) (add-edge predecessor second-end))
                   exit))))
      (let* ((entry (make-block)) (exit (add-edge entry (make-block))))
        (loop repeat region-count do (add-edge (append-region entry 4) exit))))
    (dolist (basic-block blocks (nreverse blocks))
      (setf (block-predecessors basic-block) (nreverse (the list (block-predecessors basic-block)))
            (block-successors basic-block) (nreverse (the list (block-successors basic-block)))))))

(defun run-havlak (region-count)
  (let ((blocks (generate-graph region-count)) (checksum 0))
    (loop repeat 10 do (setf checksum (analyze-loops blocks checksum)))
    checksum))

;;;; Timing and requests

(declaim (optimize (speed 1)))

(defparameter *cases* '(("program-widgets" run-widgets 256) ("program-havlak" run-havlak 100))
  "Each case's name, function and default size. The sizes are those of `programs::PROGRAMS`.")

(defconstant +max-run-count+ 16)

(defun get-nanoseconds ()
  ;; GET-INTERNAL-REAL-TIME reads a clock that ticks only every few milliseconds.
  (multiple-value-bind (seconds nanoseconds) (sb-unix::clock-gettime #+darwin 6 #-darwin 1)
    (+ (* seconds 1000000000) nanoseconds)))

(defun time-round (function size)
  "Returns the mean time of a run, and its checksum. To include the cost of garbage collection,
the runs repeat until they have allocated enough for one collection, or +MAX-RUN-COUNT+ times."
  (loop with byte-limit = (+ (sb-ext:get-bytes-consed) (sb-ext:bytes-consed-between-gcs))
        with start-time = (get-nanoseconds)
        for run-count from 1
        for checksum = (funcall function size)
        when (or (= run-count +max-run-count+) (>= (sb-ext:get-bytes-consed) byte-limit))
          return (values (/ (- (get-nanoseconds) start-time) 1d0 run-count) checksum)))

(loop for line = (read-line *standard-input* nil)
      while line
      do (let* ((separator (position #\Space line))
                (name (subseq line 0 separator)))
           (destructuring-bind (function default-size)
               (or (rest (assoc name *cases* :test #'string=)) (error "no case is named ~a" name))
             (multiple-value-bind (nanoseconds checksum)
                 (time-round function (if separator (parse-integer line :start separator) default-size))
               (format t "~a~c~,4f~c~d~%" name #\Tab nanoseconds #\Tab checksum)
               (finish-output)))))
